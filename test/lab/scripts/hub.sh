# The first process of the lab. Every host is below it, and ends when it does.
gateway=$1
ip link set lo up
ip link add lab0 address 02:00:0a:4d:00:01 up type bridge
ip address add "$gateway/24" dev lab0
echo ready
read -r _
